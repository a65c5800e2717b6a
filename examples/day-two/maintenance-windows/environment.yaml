apiVersion: apiextensions.crossplane.io/v1beta1
kind: EnvironmentConfig
metadata:
  name: holdfast
data:
  name: prod
  aws:
    accountId: "111122223333"
    region: eu-west-1
    database:
      subnetGroup: prod-db
      securityGroupIds: [sg-0a1b2c3d]
      applyChanges: MaintenanceWindow
      maintenanceWindow: {day: Sunday, hour: 3} # One hour, in UTC.
