# For Grafana's provisioning/datasources folder. Grafana fills in the variables from its own environment.
apiVersion: 1
datasources:
  - name: driftpanel
    uid: driftpanel
    type: grafana-postgresql-datasource
    url: $DRIFTPANEL_DATABASE_HOST
    user: driftpanel_grafana
    jsonData:
      database: driftpanel
      sslmode: $DRIFTPANEL_DATABASE_SSLMODE  # require, unless both run on one machine
    secureJsonData:
      password: $DRIFTPANEL_GRAFANA_PASSWORD
