apiVersion: v1
kind: Namespace
metadata:
  name: sluice
  labels:
    # The agent uses the node's network and disk.
    pod-security.kubernetes.io/enforce: privileged
