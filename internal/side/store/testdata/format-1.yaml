apiVersion: v1
binaryData:
  objects.jsonl.gz: H4sIAAAAAAAA/8TVTY/cRBAG4Ds/o86upb+72jcEFyQ48XEAcaiurt5YmR1btmchiva/Iycho2QVQSK0e7Pabtfr57Xs13C7zpcFRpDTZdt1vfkLX9J2M80wwMvp3GCEb9+egQHOfKfbwqIwQj+p7u/Wju0GBrhMx/VVfTMuJXRqEobYCakVi82lZtjkGJhhgM77sfFuvtcGwz/zYfw/Iz0M0KZtObFoO+688GU7jjqfNh1g/vOs6wbj76/hjs98e4yH22mflw0GmBddeZ/mM4zwzbKcXsEAvEy/6rq9Xfw439f3turODgbYpzcRnHEJrUMXf7ZhdGF09Bs8/PEwgMzLq1++/w5GYFM4UQvYjLMYcmcknxwazhISkbWxwAAv9NRg3NeLDnCv69Sn40HAeRvh4asr2nTuK2/7epH9surNpw1/4Pq5zbrSVaupmC17DMknrC0UjFJ7byVXq/R0zV4Ja6qt2VZQGisG4xm5ecIuTrglEpOOUj5gM+GL2X5keTGd9d8y4hWuS+RQqWHMB5zvGYlY0DkmK8Gqr+U54Fpkm6PNR5cRA0fF2gthcqn5bmImCY/gygdwn070+UwiLgfNHbv3HYO4jFQ7Y+gtW2UnodvnYPIiWiwRppoKBpcjkjMOfS/BBdddpfSIKb9hejf2J5X1/YT/QuF88YZ9QqFKGHqKyMF6ZBGKSpaSd89BIZRatEZRDRGGIhWL9oiJyQVjG3kjH1NY8wUUwu8tius95OyRqvMYSu1YVCJqMbbYZnOSJ/yhXC1MLmTER4wkDUOoijVzxRw0tcTR5GYfvRbH1/rvAAAA//+Kl0aGdgcAAA==
data:
  checksum: 6032e362dc100ff663387542517be4987536d90a2bda1f6703498b17d1a02141
  record.json: |-
    {
      "format": 1,
      "name": "fleet.c0",
      "phase": "verified",
      "attempt": "ttprqwtk",
      "source": {
        "id": "017d5c34-62be-4259-8fa8-26e7042aa7b2",
        "server": "https://127.0.0.1:34833"
      },
      "target": {
        "id": "6e2ff5d1-4f2c-4e6d-ad6c-58618615c9be",
        "server": "https://127.0.0.1:34537"
      },
      "selection": {
        "namespace": "fleet",
        "clusters": [
          "c0"
        ]
      },
      "mirrored": true,
      "openedAt": "2026-12-25T14:24:28.985Z",
      "clusterCount": 1,
      "objectCount": 6
    }
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-25T14:24:28Z"
  labels:
    app.kubernetes.io/component: record
    app.kubernetes.io/managed-by: capi-pivot
  name: move-fleet.c0
  namespace: capi-pivot
  resourceVersion: "2337"
  uid: 83dd6f1f-b79f-450b-8a24-f9c81c35b261
