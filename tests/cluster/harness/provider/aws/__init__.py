"""AWS: IAM, S3 and RDS in moto; ElastiCache and EKS, which moto lacks in part, in memory."""
