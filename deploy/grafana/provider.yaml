# For Grafana's provisioning/dashboards folder. Mount the dashboards folder beside this file at `path`.
apiVersion: 1
providers:
  - name: driftpanel
    folder: driftpanel
    folderUid: driftpanel
    type: file
    options:
      path: /var/lib/grafana/dashboards/driftpanel
