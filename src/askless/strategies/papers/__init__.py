"""The strategies of the two papers and their rivals, with the geometry that they work on."""
