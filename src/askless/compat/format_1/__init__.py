"""How format 1 read tables and images, found cells, and made features of images."""
