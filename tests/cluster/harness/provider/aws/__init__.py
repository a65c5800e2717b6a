"""AWS: IAM, S3, RDS and ElastiCache in moto, and EKS in memory."""
