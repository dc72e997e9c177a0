apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [cronjob.yaml]
images:
  - name: gramvec
    newName: gramvec # where you pushed the image
    newTag: local
