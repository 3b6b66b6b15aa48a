"""What the names of image files say: their channels, planes, wells, sites, times and plates."""
