# A template for Jobs, since a Job itself runs only once however often it is applied:
#   kubectl create job model-2 --from cronjob/gramvec-train
apiVersion: batch/v1
kind: CronJob
metadata:
  name: gramvec-train
spec:
  suspend: true
  schedule: "@weekly"
  concurrencyPolicy: Forbid
  jobTemplate:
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
              # A new file, since it is a new vector space. A restarted pod has the same name for it.
              args: [train, /models/corpus, --output, /models/$(JOB).gramvec]
              env:
                - name: JOB
                  valueFrom:
                    fieldRef: { fieldPath: "metadata.labels['batch.kubernetes.io/job-name']" }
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
