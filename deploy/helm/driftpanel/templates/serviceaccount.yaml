{{- if .Values.serviceAccount.create }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "driftpanel.serviceAccount" . | quote }}
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "driftpanel.labels" . | nindent 4 }}
  annotations: {{ toJson .Values.serviceAccount.annotations }}
automountServiceAccountToken: false
{{- end }}
