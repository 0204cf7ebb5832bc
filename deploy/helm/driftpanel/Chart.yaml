apiVersion: v2
name: driftpanel
description: Tells on-call when the model behind their product has silently got worse.
version: 0.2.0
appVersion: "0.2.0"
kubeVersion: ">=1.25.0-0"
