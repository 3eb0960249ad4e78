apiVersion: apps/v1
kind: Deployment
metadata:
  name: digits
  annotations:
    argocd.argoproj.io/sync-wave: "1" # after the study is complete
spec:
  selector:
    matchLabels: {app: digits}
  template:
    metadata:
      labels: {app: digits}
    spec:
      containers:
        - name: serve # a stand-in for your service, which prints the settings that it was given
          image: busybox:1.37
          command: [sh, -c, 'echo "lr=$BEST_lr width=$BEST_width"; exec sleep 86400']
          envFrom:
            - prefix: BEST_
              configMapRef: {name: digits-best}
