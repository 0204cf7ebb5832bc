apiVersion: v1
kind: Service
metadata:
  {{- include "driftpanel.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "driftpanel.selector" . | nindent 4 }}
  ports:
    - {name: http, port: 8080, targetPort: http}
