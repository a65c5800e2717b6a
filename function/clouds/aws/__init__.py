"""What the kinds share on AWS, where provider-upjet-aws acts for them."""
