"""What the kinds share on Google Cloud, where provider-upjet-gcp acts for them."""
