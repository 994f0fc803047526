apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: plimsoll
value: 1000000000
description: The autoscaler must find room in a full cluster, since nothing else would add a node.
