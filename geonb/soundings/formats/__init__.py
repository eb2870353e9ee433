"""The files of TEM and DC soundings."""
