apiVersion: v2
name: farshore
description: One operator that runs training and compute wherever the data is.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.29.0-0"
