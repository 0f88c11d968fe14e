"""What the screens show, held in memory. Other packages change it only through its methods."""
