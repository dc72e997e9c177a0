apiVersion: apps/v1
kind: Deployment
metadata:
  name: gramvec
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: gramvec }
  strategy:
    rollingUpdate: { maxUnavailable: 0 }
  template:
    metadata:
      labels: { app.kubernetes.io/name: gramvec }
    spec:
      enableServiceLinks: false # the Service would inject GRAMVEC_PORT=tcp://...
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: gramvec
          image: gramvec
          # To promote a newly trained model, name its file here and apply this again.
          args: [serve, --model, /models/model.gramvec]
          env:
            - { name: GRAMVEC_LOG_FORMAT, value: json }
            - name: GRAMVEC_API_KEY
              valueFrom:
                secretKeyRef: { name: gramvec, key: api-key, optional: true }
          ports:
            - { name: http, containerPort: 8000 }
          startupProbe:
            httpGet: { path: /health, port: http }
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: { path: /health, port: http }
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: { path: /health, port: http }
            periodSeconds: 10
            timeoutSeconds: 5
          lifecycle:
            preStop: # until the Service has stopped sending requests here
              exec: { command: [sleep, "5"] }
          resources:
            requests: { cpu: "1", memory: 1Gi }
            limits: { cpu: "2", memory: 2Gi } # one worker's bound, and a model of 250 MB twice
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: models, mountPath: /models, readOnly: true }
            - { name: snapshots, mountPath: /snapshots }
      volumes:
        - name: models
          persistentVolumeClaim: { claimName: gramvec-models }
        - name: snapshots
          emptyDir: {}
