"""Agent contract, runner, approval, run folders and journal."""
