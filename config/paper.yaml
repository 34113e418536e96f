# The whole recipe of Ozaki, Tran and Lee:  hoi run --site paper.yaml
# Ultralytics' weights are AGPL-3.0, so bring your own and fit the model on them first:
#   hoi train DATA --features paper --detector yolov5su.pt --appearance none --pose mediapipe \
#     --out paper_model
perception:
  detector: yolov5su.pt
  appearance: none
  every_frame: true
  pose: mediapipe
  model: paper_model
cameras:
  desk:
    source: 0
