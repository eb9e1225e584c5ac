# The JobManager starts TaskManagers, and elects a leader through ConfigMaps.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: sluice-scheduler
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sluice-scheduler
rules:
  - apiGroups: [""]
    resources: [pods, configmaps]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [apps]
    resources: [deployments, deployments/finalizers]
    verbs: [get, list, watch, update, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sluice-scheduler
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: sluice-scheduler}
subjects:
  - {kind: ServiceAccount, name: sluice-scheduler}
