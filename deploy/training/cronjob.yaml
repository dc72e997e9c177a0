apiVersion: batch/v1
kind: Job
metadata:
  name: gramvec-train
spec:
  backoffLimit: 3
  ttlSecondsAfterFinished: 86400
  template:
    spec:
      restartPolicy: OnFailure
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: train
          image: gramvec
          # --resume lets an evicted pod go on from its checkpoint.
          args: [train, /models/corpus, --output, /models/model.gramvec, --resume]
          resources:
            requests: { cpu: "4", memory: 4Gi }
            limits: { cpu: "4", memory: 4Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: models, mountPath: /models }
      volumes:
        - name: models
          persistentVolumeClaim: { claimName: gramvec-models }
