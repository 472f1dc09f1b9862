#include "profiles/frameworks.hpp"

namespace halfpixel {

std::span<const Framework* const> frameworks() {
  static const std::vector<const Framework*> all{
      &pillow_framework(),
      &opencv_framework(),

      &torch_framework(),
      &torchvision_framework(),

      &tf_framework(),
      &tf1_framework(),
      &tflite_framework(),

      &onnxruntime_framework(),
      &onnx_framework(),
      &openvino_framework(),

      &jax_framework(),
      &skimage_framework(),
      &scipy_framework(),
      &matlab_framework(),
      &itk_framework(),
      &nnunet_framework(),

      &tvm_framework(),
      &onednn_framework(),
      &armnn_framework(),

      &webgl_framework(),
      &webnn_framework(),
      &directml_framework(),

      &openvino_onnx_framework(),
      &opencv_dnn_framework(),
      &opencv_warp_framework(),
  };
  return all;
}

}  // namespace halfpixel
