"""What the methods share: lines, sections, findings and edits."""
