#include "models/transformers/classes.hpp"

namespace halfpixel::transformers {

const Text common_defaults = R"(
    "do_resize": true, "resample": 3, "default_to_square": true, "do_rescale": true,
    "rescale_factor": 0.00392156862745098, "do_normalize": true,
    "image_mean": [0.5, 0.5, 0.5], "image_std": [0.5, 0.5, 0.5])";

namespace {

using Classes = std::vector<ProcessorClass>;
using Stages = std::vector<Stage>;
using enum ProcessorClass::Backends;

constexpr Text rgb = R"("do_convert_rgb": true)";
constexpr Text bilinear = R"("resample": 2)";
constexpr Text lanczos = R"("resample": 1)";
constexpr Text by_edge = R"("default_to_square": false)";
constexpr Text pads = R"("do_pad": true)";
constexpr Text unnormalized = R"("do_normalize": false)";
constexpr Text crop224 = R"("do_center_crop": true, "crop_size": 224)";
constexpr Text imagenet =
    R"("image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225])";
constexpr Text imagenet_bgr =
    R"("image_mean": [0.406, 0.456, 0.485], "image_std": [0.225, 0.224, 0.229])";
constexpr Text openai = R"("image_mean": [0.48145466, 0.4578275, 0.40821073],
                           "image_std": [0.26862954, 0.26130258, 0.27577711])";
constexpr Text unit = R"("image_mean": [0, 0, 0], "image_std": [1, 1, 1])";
constexpr Text edge224 = R"("size": {"shortest_edge": 224}, "default_to_square": false)";
constexpr Text coco =
    R"("size": {"shortest_edge": 800, "longest_edge": 1333}, "default_to_square": false)";

template <class... Lists>
Stages chain(Stages first, const Lists&... rest) {
  (first.insert(first.end(), rest.begin(), rest.end()), ...);
  return first;
}

// Rescaling before a resize in floats gives what rescaling after it does, up to rounding.
const char* const in_floats = "--cast float32";

// NOLINTBEGIN(bugprone-suspicious-missing-comma): long flags are split over lines.
// clang-format off

/// Resize, crop and normalise, and little else.
Classes classifiers() {
  const Stages standard{resize, center_crop, normalize, pad};
  const Stages unpadded{resize, center_crop, normalize};
  const std::vector<Text> clip{rgb, openai, edge224, crop224};
  return {
      {"ViT", "vit,clipseg,dinat,ijepa,mgp-str,swiftformer,swin,swinv2,trocr,vit_mae,vit_msn",
       {bilinear, R"("size": [224, 224])"}, standard},
      {"CLIP", "clip,aimv2,altclip,florence2,git,groupvit,kosmos-2,metaclip_2,mlcd,vipllava,xclip",
       clip, chain({read_clip_square}, standard)},
      {"Bit", "bit,dinov2,focalnet,hiera,pixio", clip, standard},
      {"ChineseCLIP", "chinese_clip", clip, standard},
      {"Siglip", "siglip,colpali,gemma3n,paligemma", {rgb, by_edge, R"("size": [224, 224])"},
       standard},
      {"Blip", "blip,blip-2,instructblip", {rgb, openai, R"("size": [384, 384])"}, standard},
      {"DeiT", "deit", {crop224, R"("size": [256, 256])"}, standard},
      {"Pvt", "pvt,pvt_v2", {imagenet, R"("size": [224, 224])"}, standard},
      {"Beit", "beit,data2vec-vision", {R"("size": [224, 224], "crop_size": 224)"}, unpadded},
      {"MobileNetV1", "mobilenet_v1",
       {bilinear, by_edge, crop224, R"("size": {"shortest_edge": 256})"}, standard},
      {"MobileNetV2", "mobilenet_v2",
       {bilinear, by_edge, crop224, R"("size": {"shortest_edge": 256})"}, unpadded},
      {"MobileViT", "mobilevit,mobilevitv2",
       {edge224, R"("do_center_crop": true, "crop_size": 256, "do_flip_channel_order": true)"},
       {{"do_flip_channel_order", to_bgr}, resize, center_crop, rescale}},
      {"ConvNext", "convnext,convnextv2,cvt,regnet,resnet",
       {by_edge, R"("size": {"shortest_edge": 384}, "crop_pct": 0.875)"},
       {{"do_resize", convnext_resize}, center_crop, normalize}},
      {"Levit", "levit", {imagenet, edge224, crop224},
       {{"do_resize", levit_resize}, center_crop, normalize, pad}},
      {"PoolFormer", "poolformer", {imagenet, edge224, crop224, R"("crop_pct": 0.9)"},
       {{"do_resize", poolformer_resize}, center_crop, normalize, pad}},
      {"EfficientNet", "efficientnet,align",
       {R"("size": [346, 346], "crop_size": 289, "include_top": true)"},
       chain({efficientnet_scaling}, unpadded)},
      {"Perceiver", "perceiver",
       {imagenet, R"("size": [224, 224], "do_center_crop": true, "crop_size": 256)"},
       {{"do_center_crop", "--crop-rule perceiver,size={size:size},of={crop_size:size}"}, resize,
        normalize}},
      {"DINOv3ViT", "dinov3_vit", {bilinear, imagenet, R"("size": [224, 224])"},
       chain({{"do_rescale", in_floats}}, unpadded), torchvision},
      {"Flava", "flava", {openai, crop224, R"("size": [224, 224])"},
       chain({refuse("return_codebook_pixels"), refuse("return_image_mask")}, unpadded)},
      {"Tipsv2", "tipsv2", {rgb, bilinear, unnormalized, R"("size": [448, 448])"}, standard,
       torchvision},
      {"Tipsv2Dpt", "tipsv2_dpt", {rgb, bilinear, unnormalized, R"("size": [448, 448])"}, standard,
       torchvision},
      {"VideoMAE", "videomae,timesformer", {bilinear, edge224, crop224},
       chain(unpadded, Stages{"--outputs pixel_values=result:rank=5"})},
      {"Vivit", "vivit",
       {bilinear, by_edge, crop224,
        R"("size": {"shortest_edge": 256}, "rescale_factor": 0.00784313725490196, "offset": true)"},
       {vivit_scaling, resize_without_limit, center_crop, normalize,
        "--outputs pixel_values=result:rank=5"}, pillow},
      {"Tvp", "tvp",
       {bilinear, by_edge, pads, R"("size": {"longest_edge": 448}, "do_center_crop": true,
        "crop_size": 448, "pad_size": 448, "do_flip_channel_order": true)"},
       {refuse("constant_values"), {"do_flip_channel_order", to_bgr_after_normalizing},
        {"do_resize size.longest_edge", "--size-rule tvp,edge={size.longest_edge}"},
        {"!size.longest_edge", resize}, center_crop, normalize, tvp_pad,
        "--outputs pixel_values=result:rank=5"}},
  };
}

Classes detectors_and_segmenters() {
  const Stages masked{pad, {"do_pad", "--outputs pixel_mask=mask"}};
  const Stages detr = chain({read_detr_keys, resize, normalize}, masked);
  const std::vector<Text> detr_defaults{bilinear, imagenet, coco, pads};
  const Stages maskformer{read_maskformer_size, {"do_resize", maskformer_resize}, normalize,
                          {"pad_size", "--pad {pad_size:size} --pad-at top-left"},
                          "--outputs pixel_mask=mask"};
  const std::vector<Text> maskformer_defaults{bilinear, imagenet, coco,
                                              R"("size_divisor": 32)"};
  const Stages sam2{resize, center_crop, normalize, pad, "--outputs original_sizes=input_size"};
  return {
      {"Detr", "detr,omdet-turbo,table-transformer", detr_defaults, detr},
      {"ConditionalDetr", "conditional_detr", detr_defaults, detr},
      {"DeformableDetr", "deformable_detr,lw_detr", detr_defaults, detr},
      {"GroundingDino", "grounding-dino,mm-grounding-dino", detr_defaults, detr},
      {"RTDetr", "rt_detr,deimv2",
       {bilinear, imagenet, by_edge, unnormalized, R"("size": [640, 640])"},
       chain({resize, normalize}, masked)},
      {"RfDetr", "rf_detr", detr_defaults,
       chain({read_detr_keys, {"do_rescale", in_floats}, "--like {like},antialias=false", resize,
              normalize}, masked), torchvision},
      {"Yolos", "yolos", detr_defaults,
       chain({read_detr_keys,
              {"do_resize size.longest_edge",
               "--size-rule yolos,edge={size.shortest_edge},max_edge={size.longest_edge}"},
              {"!size.longest_edge", resize}, normalize}, masked)},
      {"OwlViT", "owlvit", {rgb, openai, R"("size": [768, 768], "crop_size": 768)"},
       {read_owl_rescale, resize, center_crop, normalize, pad}},
      {"Owlv2", "owlv2", {rgb, bilinear, openai, pads, R"("size": [960, 960])"},
       {read_owl_rescale, require("do_rescale"), {"do_pad", "--pad square --pad-at top-left"},
        "--like torchvision:bilinear,antialias=false,blur=3", {"pillow", "--like skimage"},
        {"pillow !resample", "--like skimage,anti_aliasing=false"},
        {"do_resize", "--cast float32 --size {size:size}"}, normalize}},
      {"Sam", "sam,sam_hq",
       {rgb, bilinear, imagenet, pads, R"("size": {"longest_edge": 1024}, "pad_size": 1024)"},
       {{"do_resize", "--size-rule sam,edge={size.longest_edge}"}, center_crop, normalize, pad,
        "--outputs original_sizes=input_size,reshaped_input_sizes=resized_size"}},
      {"Sam2", "sam2,edgetam,sam2_video", {rgb, bilinear, imagenet, R"("size": [1024, 1024])"},
       sam2, torchvision},
      {"Sam3", "sam3,sam3_lite_text,sam3_tracker,sam3_tracker_video,sam3_video",
       {rgb, bilinear, R"("size": [1008, 1008])"}, sam2, torchvision},
      {"Segformer", "segformer,upernet", {bilinear, imagenet, R"("size": [512, 512])"},
       {resize, normalize}},
      {"SegGpt", "seggpt", {imagenet, R"("size": [448, 448])"}, {drop_alpha, resize, normalize}},
      {"MaskFormer", "maskformer", maskformer_defaults, maskformer},
      {"Mask2Former", "mask2former", maskformer_defaults, maskformer},
      {"OneFormer", "oneformer", {rgb, bilinear, imagenet, coco},
       {resize, normalize, "--outputs pixel_mask=mask"}},
      {"Eomt", "eomt,eomt_dinov3",
       {bilinear, imagenet, by_edge, R"("size": {"shortest_edge": 640, "longest_edge": 640})"},
       {refuse("do_split_image"), resize,
        {"do_pad size.longest_edge", "--pad-at top-left "
         "--pad-rule at_least,size={size.longest_edge}x{size.shortest_edge}"},
        {"do_pad !size.longest_edge",
         "--pad-rule at_least,size={size.shortest_edge} --pad-at top-left"}, normalize}},
      {"Sapiens2", "sapiens2", {bilinear, imagenet, R"("size": [1024, 768], "crop_size": 224)"},
       {{"do_resize do_pad", "--size-rule fit_floor,size={size:size} --crop {size:size}"},
        {"!do_pad", resize}, center_crop, normalize}, torchvision},
  };
}

/// Depth, restoration and keypoints.
Classes dense_predictors() {
  const Stage dpt_resize{"do_resize", "--size-rule dpt,size={size:size},"
                         "step={ensure_multiple_of:number},keep_aspect={keep_aspect_ratio:toggle}"};
  const Stage dpt_pad{"do_pad size_divisor", "--pad-multiple {size_divisor}"};
  const Stages dpt{dpt_resize, {"!pillow", center_crop}, normalize, dpt_pad};
  constexpr Text dpt_size = R"("size": [384, 384], "ensure_multiple_of": 1)";
  return {
      {"DPT", "dpt,depth_anything", {dpt_size}, dpt},
      {"CHMv2", "chmv2",
       {dpt_size, pads, R"("image_mean": [0.42, 0.411, 0.296], "image_std": [0.213, 0.156, 0.143],
        "do_resize": false, "ensure_multiple_of": 16, "keep_aspect_ratio": true,
        "size_divisor": 16)"}, dpt, torchvision},
      {"PromptDepthAnything", "prompt_depth_anything", {dpt_size},
       {drop_alpha, dpt_resize, normalize, dpt_pad}},
      {"ZoeDepth", "zoedepth",
       {bilinear, pads,
        R"("size": [384, 512], "keep_aspect_ratio": true, "ensure_multiple_of": 0.03125)"},
       {require("do_rescale"), {"do_pad", "--pad-rule zoedepth --pad-mode mirror"}, in_floats,
        "--like torch,align_corners=true", dpt_resize, normalize}},
      {"DepthPro", "depth_pro", {bilinear, R"("size": [1536, 1536])"},
       {{"do_rescale|do_normalize", in_floats}, "--like {like},antialias=false", resize, normalize},
       torchvision},
      {"GLPN", "glpn", {bilinear, unnormalized, R"("size_divisor": 32)"},
       {{"do_resize", "--multiple-of {size_divisor} --size-rounding floor"}, normalize}},
      {"Swin2SR", "swin2sr", {pads, R"("size_divisor": 8)"},
       {read_swin2sr_pad,
        {"do_pad", "--pad-rule swin2sr,multiple={size_divisor} --pad-at top-left "
                   "--pad-mode reflect"}, rescale}},
      {"SuperPoint", "superpoint", {bilinear, by_edge, R"("size": [480, 640])"},
       {refuse("do_grayscale"), resize, rescale}},
  };
}

Classes document_readers() {
  const Stages doclayout{"--like {like},antialias=false", resize, center_crop, normalize, pad};
  const Stage line_resize{"do_resize",
                          "--size-rule pp_ocr_rec,size={size:size},max_edge={max_image_width}"};
  const Stage line_pad{"do_pad", "--pad-rule at_least,size={pad_size.width}x1 --pad-at top-left"};
  const std::vector<Text> line_defaults{
      rgb, bilinear, pads, R"("size": [48, 320], "pad_size": [48, 320], "max_image_width": 3200)"};
  return {
      {"Donut", "donut-swin",
       {bilinear, pads, R"("size": {"height": 2560, "width": 1920}, "do_thumbnail": true)"},
       {refuse("do_align_long_axis"), donut_resize, {"pillow !resample", always_bicubic},
        {"do_thumbnail", "--size-rule donut,size={size:size}"}, {"do_pad", "--pad {size:size}"},
        center_crop, normalize}},
      {"LayoutLMv2", "layoutlmv2,layoutxlm", {bilinear, R"("size": [224, 224])"}, {to_bgr, resize}},
      {"LayoutLMv3", "layoutlmv3,udop", {bilinear, R"("size": [224, 224])"},
       {resize, center_crop, normalize}},
      {"TextNet", "textnet",
       {rgb, bilinear, imagenet, by_edge,
        R"("size": {"shortest_edge": 640}, "crop_size": 224, "size_divisor": 32)"},
       {{"do_resize", "--size-rule textnet,edge={size.shortest_edge},multiple={size_divisor}"},
        center_crop, normalize}},
      {"PPChart2Table", "pp_chart2table", {openai, R"("size": [1024, 1024])"},
       {resize, center_crop, normalize, pad}},
      {"PPDocLayoutV2", "pp_doclayout_v2", {unit, R"("size": [800, 800])"}, doclayout, torchvision},
      {"PPDocLayoutV3", "pp_doclayout_v3", {unit, R"("size": [800, 800])"}, doclayout, torchvision},
      {"PPDocLayoutV4", "pp_doclayout_v4", {unit, R"("size": [800, 800])"},
       {"--like {like},antialias=false,api=v1", resize, center_crop, normalize, pad}, torchvision},
      {"PPLCNet", "pp_lcnet",
       {bilinear, imagenet_bgr, crop224,
        R"("size": [256, 256], "resize_short": 256, "size_divisor": 1)"},
       {to_bgr_after_normalizing,
        {"do_resize resize_short", "--size-rule pp_lcnet,edge={resize_short},multiple={size_divisor}"},
        {"!resize_short", resize}, center_crop, normalize}, torchvision},
      {"PPOCRV5ServerDet", "pp_ocrv5_server_det,pp_ocrv5_mobile_det",
       {bilinear, imagenet_bgr,
        R"("limit_side_len": 960, "limit_type": "max", "max_side_limit": 4000)"},
       {require("do_resize"), require("max_side_limit"), to_bgr_after_normalizing, in_floats,
        "--size-rule pp_ocr_det,edge={limit_side_len},max_edge={max_side_limit},"
        "limit={limit_type:word}", normalize, "--outputs target_sizes=input_size:float32"},
       torchvision},
      {"PPOCRV5ServerRec", "pp_ocrv5_server_rec,pp_ocrv5_mobile_rec", line_defaults,
       {require("do_resize"), refuse("do_center_crop"), in_floats, line_resize, normalize,
        same_line_height, line_pad}, torchvision},
      {"PPOCRV6SmallRec", "pp_ocrv6_small_rec,pp_ocrv6_tiny_rec", line_defaults,
       {require("do_resize"), refuse("do_center_crop"), to_bgr, "--like {like},antialias=false",
        line_resize, normalize, same_line_height, line_pad}, torchvision},
  };
}

/// Vision-language models that see one whole picture.
Classes whole_picture_models() {
  const Stage vilt_resize{"do_resize",
                          "--size-rule vilt,edge={size.shortest_edge},multiple={size_divisor}"};
  const Stages janus{{"do_resize", "--size-rule janus,edge={size.height},min_edge={min_size}"},
                     {"do_pad", pad_with_mean}, normalize};
  const std::vector<Text> janus_defaults{openai, pads, R"("size": [384, 384], "min_size": 14)"};
  const Stages standard{resize, center_crop, normalize, pad};
  return {
      {"Llava", "llava", {rgb, openai, edge224, crop224},
       {{"do_pad", pad_with_mean}, resize, center_crop, normalize}},
      {"VideoLlava", "video_llava", {rgb, openai, edge224, crop224},
       {resize_without_limit, center_crop, normalize, "--outputs pixel_values_images=result"},
       pillow},
      {"Pixtral", "pixtral,lighton_ocr,mistral3",
       {rgb, openai, R"("size": {"longest_edge": 1024}, "patch_size": 16)"},
       {refuse("do_center_crop"),
        {"do_resize size.longest_edge",
         "--size-rule pixtral,size={size.longest_edge},patch={patch_size:size}"},
        {"do_resize !size.longest_edge",
         "--size-rule pixtral,size={size:size},patch={patch_size:size}"},
        normalize, "--outputs image_sizes=resized_size"}},
      {"Janus", "janus", janus_defaults, janus},
      {"DeepseekVL", "deepseek_vl", janus_defaults, janus},
      {"Idefics", "idefics", {rgb, openai, R"("size": [224, 224])"},
       chain({read_idefics_size}, standard)},
      {"Chameleon", "chameleon",
       {rgb, lanczos, by_edge, R"("size": {"shortest_edge": 512}, "do_center_crop": true,
        "crop_size": 512, "rescale_factor": 0.0078, "image_mean": [1, 1, 1],
        "image_std": [1, 1, 1])"}, standard},
      {"PI0", "pi0,pi05",
       {rgb, by_edge, pads, R"("size": {"max_height": 224, "max_width": 224}, "pad_size": 224)"},
       standard, torchvision},
      {"Emu3", "emu3",
       {rgb, openai, R"("min_pixels": 262144, "max_pixels": 1048576, "spatial_factor": 8)"},
       {{"do_resize", "--size-rule qwen2_vl,multiple={spatial_factor},"
                      "min_pixels={min_pixels},max_pixels={max_pixels}"},
        normalize, "--outputs image_sizes=resized_size"}, pillow},
      {"Apertus1p5", "apertus1p5",
       {rgb, R"("size": {"min_pixels": 16384, "max_pixels": 1960000}, "spatial_factor": 16)"},
       {{"do_resize", "--size-rule qwen2_vl,multiple={spatial_factor},"
                      "min_pixels={size.min_pixels},max_pixels={size.max_pixels}"},
        normalize, "--outputs image_sizes=resized_size"}, torchvision},
      {"Aria", "aria", {rgb, R"("max_image_size": 980, "min_image_size": 336)"},
       {refuse("split_image"), "--size-rule aria,edge={max_image_size},min_edge={min_image_size} "
        "--pad {max_image_size}x{max_image_size} --pad-at top-left", normalize,
        "--outputs pixel_mask=mask:bool,num_crops=tile_count:rank=0"}},
      {"Fuyu", "fuyu",
       {bilinear, pads, R"("size": [1080, 1920], "padding_value": 1, "padding_mode": "constant")"},
       {{"do_resize", "--size-rule fit_floor,size={size:size},enlarge=false"},
        {"do_pad", fuyu_pad}, normalize,
        "--outputs images=result:rank=5,image_unpadded_heights=resized_height:rank=2,"
        "image_unpadded_widths=resized_width:rank=2,image_scale_factors=scale:rank=2,"
        "image_sizes=input_size"}},
      {"Vilt", "vilt", {by_edge, pads, R"("size": {"shortest_edge": 384}, "size_divisor": 32)"},
       {{"size_divisor do_resize", vilt_resize},
        {"!size_divisor do_resize", "--size-rule vilt,edge={size.shortest_edge}"}, normalize,
        {"do_pad", "--outputs pixel_mask=mask"}}},
      {"BridgeTower", "bridgetower",
       {openai, by_edge, pads, R"("size": {"shortest_edge": 288}, "size_divisor": 32,
        "do_center_crop": true, "crop_size": {"shortest_edge": 288})"},
       {vilt_resize,
        {"do_center_crop", "--crop {crop_size.shortest_edge}x{crop_size.shortest_edge}"}, normalize,
        {"do_pad", "--outputs pixel_mask=mask"}}},
  };
}

/// Those that take a list of patches.
Classes patch_models() {
  const Stage qwen_resize{"do_resize",
                          "--size-rule qwen2_vl,multiple={patch_size*merge_size},"
                          "min_pixels={size.shortest_edge},max_pixels={size.longest_edge}"};
  const Stage glm_resize{"do_resize",
                         "--size-rule glm4v,multiple={patch_size*merge_size},"
                         "min_pixels={size.shortest_edge},max_pixels={size.longest_edge},"
                         "frames={temporal_patch_size}"};
  const Stage grid = "--outputs image_grid_thw=patch_grid_thw";
  const Stages qwen_patches{
      normalize, floats_under_pillow,
      "--patches {patch_size},merge={merge_size},frames={temporal_patch_size}", grid};
  const Stages qwen = chain({read_pixel_budget, qwen_resize}, qwen_patches);
  const Stages hunyuan{read_pixel_budget, always_bicubic, qwen_resize, normalize, floats_under_pillow,
                       "--patches {patch_size},frames={temporal_patch_size}", grid};
  const Stages gemma4{
      {"!pillow !resample", "--like torchvision:nearest"},
      {"do_resize", "--size-rule gemma4,multiple={patch_size*pooling_kernel_size},max_pixels="
       "{max_soft_tokens*patch_size*patch_size*pooling_kernel_size*pooling_kernel_size}"},
      normalize, "--outputs image_position_ids=patch_positions"};
  constexpr Text by14 = R"("patch_size": 14, "merge_size": 2, "temporal_patch_size": 2)";
  constexpr Text by16 = R"("patch_size": 16, "merge_size": 2, "temporal_patch_size": 1)";
  constexpr Text one_frame = R"("temporal_patch_size": 1)";
  constexpr Text qwen_size = R"("size": {"shortest_edge": 3136, "longest_edge": 1003520})";
  const std::vector<Text> qwen_defaults{rgb, openai, by14, qwen_size};
  const std::vector<Text> glm_defaults{
      rgb, openai, by14, R"("size": {"shortest_edge": 12544, "longest_edge": 11760000})"};
  const std::vector<Text> hunyuan_defaults{
      rgb, openai, by16, R"("size": {"shortest_edge": 262144, "longest_edge": 4194304})"};
  const std::vector<Text> gemma4_defaults{
      rgb, unit, unnormalized,
      R"("patch_size": 16, "max_soft_tokens": 280, "pooling_kernel_size": 3)"};
  return {
      {"Qwen2VL", "qwen2_vl,qwen2_5_vl,qwen2_5_omni,qwen3_vl,qwen3_5,qwen3_5_moe,colqwen2",
       qwen_defaults, qwen},
      {"CohereCompass", "cohere_compass", qwen_defaults, qwen},
      {"MiniMaxM3VL", "minimax_m3_vl",
       {rgb, openai, by14, R"("size": {"shortest_edge": 3136, "longest_edge": 451584})"}, qwen,
       torchvision},
      {"Ernie4_5_VLMoe", "ernie4_5_vl_moe",
       {rgb, openai, by14, one_frame, R"("size": {"shortest_edge": 3136, "longest_edge": 4842768})"},
       chain({qwen_resize}, qwen_patches)},
      {"VideoLlama3", "video_llama_3", {rgb, by14, one_frame, qwen_size, R"("merge_size": 1)"},
       chain(qwen, Stages{"--outputs image_merge_sizes={merge_size}"})},
      {"HunYuanVL", "hunyuan_vl", hunyuan_defaults, hunyuan},
      {"HYV4VL", "hy_v4_vl", hunyuan_defaults, hunyuan},
      {"Glm4v", "glm4v", glm_defaults, chain({glm_resize}, qwen_patches)},
      {"Glm46V", "glm46v", glm_defaults, chain({glm_resize}, qwen_patches)},
      {"Glmga", "glmga",
       {rgb, openai, by14, glm_defaults.back(), R"("patch_expand_factor": 1)"},
       chain({{"do_resize pillow", glm_resize},
              {"do_resize !pillow",
               "--size-rule glm4v,multiple={patch_size*merge_size*patch_expand_factor},"
               "min_pixels={size.shortest_edge},max_pixels={size.longest_edge},"
               "frames={temporal_patch_size}"}}, qwen_patches)},
      {"GlmImage", "glm_image", qwen_defaults,
       chain({read_pixel_budget,
              {"do_resize", "--size-rule glm_image,multiple={patch_size*merge_size},"
               "min_pixels={size.shortest_edge},max_pixels={size.longest_edge}"}}, qwen_patches)},
      {"Cosmos3Edge", "cosmos3_edge",
       {rgb, by16, R"("size": {"shortest_edge": 65536, "longest_edge": 16777216})"},
       {glm_resize, normalize, floats_under_pillow,
        "--patches {patch_size},merge={merge_size},frames={temporal_patch_size},order=HWCT", grid}},
      {"Ovis2_5", "ovis2_5",
       {rgb, bilinear, by16, R"("size": {"shortest_edge": 200704, "longest_edge": 2408448})"},
       chain({{"do_resize", "--size-rule ovis2_5,multiple={patch_size*merge_size},"
               "min_pixels={size.shortest_edge},max_pixels={size.longest_edge}"}}, qwen_patches)},
      {"PaddleOCRVL", "paddleocr_vl",
       {rgb, openai, by14, one_frame,
        R"("size": {"shortest_edge": 147456, "longest_edge": 2359296})"},
       {read_pixel_budget,
        {"do_resize", "--size-rule paddleocr_vl,multiple={patch_size*merge_size},"
         "min_pixels={size.shortest_edge},max_pixels={size.longest_edge}"},
        normalize, floats_under_pillow,
        "--patches {patch_size},frames={temporal_patch_size},order=CT.H.W", grid}},
      {"Kimi_K25", "kimi_k25",
       {rgb, by14, R"("size": {"max_height": 512, "max_width": 512}, "max_patches": 16384)"},
       {{"do_resize", "--size-rule kimi,multiple={patch_size},max_patches={max_patches},"
         "max_edge={size.max_height*patch_size} "
         "--pad-multiple {patch_size*merge_size} --pad-at top-left"},
        normalize, "--patches {patch_size},order=C.H.W", grid}, torchvision},
      {"NemotronH_Omni_Reasoning_V3", "nemotron_h_omni",
       {rgb, openai, R"("patch_size": 16, "downsample_ratio": 0.5, "min_num_patches": 1024,
        "max_num_patches": 13312, "max_model_len": 16384)"},
       {read_nemotron_norm, nemotron_resize, normalize,
        "--patches {patch_size} --outputs image_grid_hw=patch_grid"}, torchvision},
      {"Siglip2", "siglip2", {bilinear, R"("patch_size": 16, "max_num_patches": 256)"},
       {{"do_resize", "--size-rule siglip2,multiple={patch_size},max_patches={max_num_patches}"},
        normalize, "--patches {patch_size},order=HWC,count={max_num_patches},batch=1",
        "--outputs pixel_attention_mask=patch_mask:int32,spatial_shapes=patch_grid"}},
      {"Gemma4", "gemma4,embedding_gemma2", gemma4_defaults,
       chain(gemma4, Stages{"--patches {patch_size},order=HWC,batch=1,"
             "count={max_soft_tokens*pooling_kernel_size*pooling_kernel_size}",
             "--outputs num_soft_tokens_per_image=patch_count:"
             "per={pooling_kernel_size*pooling_kernel_size}"})},
      {"Gemma4Unified", "gemma4_unified", gemma4_defaults,
       chain(gemma4, Stages{"--patches {patch_size*pooling_kernel_size},order=HWC,batch=1,"
             "count={max_soft_tokens} --outputs num_soft_tokens_per_image=patch_count"}),
       torchvision},
  };
}

/// Those that take a stack of tiles.
Classes tile_models() {
  const Stages llava_next{llava_next_tiles, resize, center_crop, normalize,
                          "--outputs image_sizes=input_size"};
  const Stages idefics3{
      {"do_resize size.longest_edge", "--size-rule idefics3,edge={size.longest_edge}"},
      {"do_resize !size.longest_edge", "--size {size:size}"},
      {"do_image_splitting", "--size-rule idefics3_tiles,multiple={max_image_size.longest_edge}"},
      {"!do_image_splitting", "--size {max_image_size.longest_edge}x{max_image_size.longest_edge}"},
      "--tiles {max_image_size.longest_edge},overview=last,batch=1", normalize,
      {"do_pad", "--outputs pixel_attention_mask=mask"},
      {"do_pad !pillow !do_rescale !do_normalize", "--dtype float32"},
      {"return_row_col_info", "--outputs rows=split_rows:rank=2,cols=split_columns:rank=2"}};
  const std::vector<Text> idefics3_defaults{
      rgb, lanczos, pads, R"("size": {"longest_edge": 1456}, "do_image_splitting": true,
      "max_image_size": {"longest_edge": 364})"};
  constexpr Text up_to_12 = R"("min_patches": 1, "max_patches": 12)";
  return {
      {"LlavaNext", "llava_next,granite4_vision,llava_next_video",
       {rgb, openai, edge224, crop224,
        R"("image_grid_pinpoints": [[336, 672], [672, 336], [672, 672], [1008, 336], [336, 1008]])"},
       llava_next},
      {"LlavaOnevision", "llava_onevision", {rgb, openai, by_edge, R"("size": [384, 384])"},
       chain({onevision_canvases}, llava_next, Stages{"--outputs batch_num_images=1"})},
      {"Idefics2", "idefics2",
       {rgb, bilinear, by_edge, pads, R"("size": {"shortest_edge": 378, "longest_edge": 980})"},
       {{"do_image_splitting", "--tiles idefics2,batch=1"},
        {"do_resize size.longest_edge",
         "--size-rule idefics2,min_edge={size.shortest_edge},max_edge={size.longest_edge}"},
        {"do_resize !size.longest_edge", "--size {size:size}"}, normalize,
        {"do_pad !pillow !do_rescale !do_normalize", "--dtype float32"},
        "--outputs pixel_values=result:rank=5",
        {"do_pad", "--outputs pixel_attention_mask=mask:rank=4"}}},
      {"Idefics3", "idefics3", idefics3_defaults, idefics3},
      {"SmolVLM", "smolvlm", idefics3_defaults, idefics3},
      {"Gemma3", "gemma3,shieldgemma2,t5gemma2", {rgb, bilinear, R"("size": [224, 224])"},
       {{"do_pan_and_scan", "--tiles gemma3,min_edge={pan_and_scan_min_crop_size},"
         "max_tiles={pan_and_scan_max_num_crops},"
         "min_ratio={pan_and_scan_min_ratio_to_activate:number}"},
        {"do_pan_and_scan", require("do_resize")}, resize, normalize,
        "--outputs num_crops=crop_count"}},
      {"Mllama", "mllama", {rgb, bilinear, R"("size": [224, 224], "max_image_tiles": 4)"},
       {"--tiles mllama,size={size:size},max_tiles={max_image_tiles},count={max_image_tiles},batch=2",
        normalize, {"!do_rescale !do_normalize", "--dtype float32"},
        "--outputs aspect_ratio_ids=grid_id:rank=2,aspect_ratio_mask=tile_mask:rank=3,"
        "num_tiles=tile_count:rank=2"}},
      {"GotOcr2", "got_ocr2,aya_vision,internvl",
       {rgb, openai, up_to_12, R"("size": [384, 384])"},
       {{"crop_to_patches",
         "--tiles internvl,size={size:size},min_tiles={min_patches},max_tiles={max_patches}"},
        {"!crop_to_patches", resize}, normalize, "--outputs num_patches=tile_count"}},
      {"Cohere2Vision", "cohere2_vision",
       {rgb, openai, up_to_12, R"("size": [512, 512], "crop_to_patches": true)"},
       {{"crop_to_patches", "--tiles cohere2,size={size:size},max_tiles={max_patches}"},
        {"!crop_to_patches", resize}, normalize, "--outputs num_patches=tile_count"}, torchvision},
      {"Ovis2", "ovis2",
       {rgb, openai, up_to_12, R"("size": [384, 384], "use_covering_area_grid": true)"},
       {{"crop_to_patches use_covering_area_grid",
         "--tiles ovis2,size={size:size},max_tiles={max_patches}"},
        {"crop_to_patches !use_covering_area_grid",
         "--tiles internvl,size={size:size},min_tiles={min_patches},max_tiles={max_patches},"
         "overview=first"},
        resize, center_crop, normalize, "--outputs grids=tile_grid"}},
      {"GraniteDocling", "granite_docling",
       {rgb, openai,
        R"("size": [512, 512], "crop_to_patches": true, "min_patches": 1, "max_patches": 32)"},
       {refuse("dense_max_patches"), require("crop_to_patches"),
        "--tiles internvl,size={size:size},min_tiles={min_patches},max_tiles={max_patches},"
        "max_side=16,batch=1", normalize, floats_under_pillow,
        "--outputs pixel_attention_mask=tile_mask:bool,rows=tile_rows:rank=2,"
        "cols=tile_columns:rank=2"}},
  };
}

// clang-format on
// NOLINTEND(bugprone-suspicious-missing-comma)

}  // namespace

std::span<const ProcessorClass> processor_classes() {
  static const Classes classes = [] {
    Classes all;
    for (const auto family : {classifiers, detectors_and_segmenters, dense_predictors,
                              document_readers, whole_picture_models, patch_models, tile_models}) {
      for (ProcessorClass& each : family()) all.push_back(std::move(each));
    }
    return all;
  }();
  return classes;
}

}  // namespace halfpixel::transformers
