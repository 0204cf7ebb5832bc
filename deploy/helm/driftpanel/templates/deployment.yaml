{{- if and (gt (int .Values.replicas) 1) (not .Values.postgresql.secret) }}
{{- fail "several replicas cannot share SQLite: set postgresql.secret, or replicas: 1" }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "driftpanel.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  # The old pods stop first, so that no old code or config meets a migrated schema or a new baseline.
  strategy:
    type: Recreate
  selector:
    matchLabels:
      {{- include "driftpanel.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "driftpanel.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations:
        checksum/config: {{ include (print .Template.BasePath "/configmap.yaml") . | sha256sum }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      {{- with include "driftpanel.serviceAccount" . }}
      serviceAccountName: {{ quote . }}
      {{- end }}
      automountServiceAccountToken: false  # Each cloud projects a token of its own.
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ .Values.terminationGracePeriodSeconds }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- range $key, $value := pick .Values "nodeSelector" "tolerations" "affinity" }}
      {{- if $value }}
      {{ $key }}: {{ toJson $value }}
      {{- end }}
      {{- end }}
      containers:
        - name: driftpanel
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          command: [driftpanel, run, --config, /etc/driftpanel/driftpanel.yaml]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          {{- if or .Values.postgresql.secret .Values.keySecret .Values.env }}
          env:
            {{- range .Values.env }}
            - {{ toJson . }}
            {{- end }}
            {{- with .Values.postgresql.secret }}
            - name: DRIFTPANEL_DATABASE
              valueFrom:
                secretKeyRef: {name: {{ quote . }}, key: url}
            {{- end }}
            {{- with .Values.keySecret | default .Values.postgresql.secret }}
            - name: DRIFTPANEL_KEY
              valueFrom:
                secretKeyRef: {name: {{ quote . }}, key: key}
            {{- end }}
          {{- end }}
          {{- with .Values.envFromSecrets }}
          envFrom:
            {{- range . }}
            - secretRef: {name: {{ quote . }}}
            {{- end }}
          {{- end }}
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:  # Ten minutes, for a migration.
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            failureThreshold: 120
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 30
            timeoutSeconds: 10
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 10
          resources: {{ toJson .Values.resources }}
          volumeMounts:
            - {name: config, mountPath: /etc/driftpanel, readOnly: true}
            - {name: tmp, mountPath: /tmp}
            {{- if not .Values.postgresql.secret }}
            - {name: data, mountPath: /data}
            {{- end }}
            {{- range $index, $name := .Values.mountSecrets }}
            - {name: secret-{{ $index }}, mountPath: "/etc/driftpanel-secrets/{{ $name }}", readOnly: true}
            {{- end }}
            {{- range .Values.volumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        - name: config
          configMap: {name: {{ include "driftpanel.name" . }}}
        - name: tmp
          emptyDir: {sizeLimit: 1Gi}
        {{- if not .Values.postgresql.secret }}
        - name: data
          persistentVolumeClaim:
            claimName: {{ .Values.sqlite.existingClaim | default (include "driftpanel.name" .) }}
        {{- end }}
        {{- range $index, $name := .Values.mountSecrets }}
        - name: secret-{{ $index }}
          secret: {secretName: {{ quote $name }}}
        {{- end }}
        {{- range .Values.volumes }}
        - {{ toJson . }}
        {{- end }}
