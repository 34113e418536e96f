# Pose2Sim's calibration of its cam03.
image_width: 1088
image_height: 1920
camera_matrix: {rows: 3, cols: 3, data: [1681.598, 0, 513.208, 0, 1681.510, 955.005, 0, 0, 1]}
distortion_coefficients: {rows: 1, cols: 5, data: [-0.046705, 0.137622, -0.000542, -0.000517, 0]}
