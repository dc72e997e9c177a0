apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: gramvec-models
spec:
  accessModes: [ReadWriteMany]
  # storageClassName: one that offers ReadWriteMany, such as NFS. Most default classes do not.
  resources:
    requests: { storage: 20Gi }
