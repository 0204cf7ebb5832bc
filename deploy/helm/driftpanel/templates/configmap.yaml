{{- if or .Values.config.database .Values.config.database_env }}
{{- fail "leave `database` out of `config`: set postgresql.secret for PostgreSQL, or nothing for SQLite" }}
{{- end }}
{{- $config := deepCopy .Values.config }}
{{- if .Values.postgresql.secret }}
{{- $_ := set $config "database_env" "DRIFTPANEL_DATABASE" }}
{{- else }}
{{- $_ := set $config "database" "sqlite:////data/driftpanel.db" }}
{{- end }}
{{- $_ := set $config "daemon" (merge (dict "listen" "0.0.0.0:8080") ($config.daemon | default dict)) }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "driftpanel.metadata" . | nindent 2 }}
data:
  {{- /* JSON is YAML, and unlike toYaml it never writes 2000000 as 2e+06. */}}
  driftpanel.yaml: |
    {{- toPrettyJson $config | nindent 4 }}
  {{- with .Values.files }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
