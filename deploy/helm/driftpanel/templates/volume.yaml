{{- if not (or .Values.postgresql.secret .Values.sqlite.existingClaim) }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "driftpanel.metadata" . | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep  # The baselines outlive an uninstall.
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.sqlite.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests:
      storage: {{ .Values.sqlite.size }}
{{- end }}
