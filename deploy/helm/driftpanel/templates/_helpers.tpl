{{- define "driftpanel.name" -}}
{{- contains .Chart.Name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) | trunc 63 | trimSuffix "-" -}}
{{- end }}

{{- define "driftpanel.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "driftpanel.labels" -}}
{{ include "driftpanel.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "driftpanel.metadata" -}}
name: {{ include "driftpanel.name" . }}
namespace: {{ .Release.Namespace }}
labels:
  {{- include "driftpanel.labels" . | nindent 2 }}
{{- end }}

{{- define "driftpanel.serviceAccount" -}}
{{- .Values.serviceAccount.name | default (ternary (include "driftpanel.name" .) "" .Values.serviceAccount.create) -}}
{{- end }}
