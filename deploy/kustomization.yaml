apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [volume.yaml, deployment.yaml, service.yaml, autoscaler.yaml]
images:
  - name: gramvec
    newName: gramvec # where you pushed the image
    newTag: local
