package io.millrace.spec;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import java.util.Optional;

/** Where those of Millrace's own keys go that change the result, and so must not be ignored. */
final class ExtensionKeys {
  /** Each place ends with the name of the object that holds the key. */
  private static final ImmutableMap<String, String> PLACES =
      ImmutableMap.<String, String>builder()
          .put("incremental", "ioConfig.inputSource")
          .put("keyColumns", "ioConfig.inputSource.incremental")
          .put("lookBack", "ioConfig.inputSource.incremental")
          .put("foldCase", "an sql inputSource, or else in ioConfig.inputFormat")
          .put("sink", "ioConfig")
          .put("idHeader", "ioConfig")
          .put("idWindow", "ioConfig")
          .put("morphline", "dataSchema.transformSpec")
          .put("parquet", "tuningConfig")
          .put("limits", "tuningConfig")
          .put("eventBytes", "tuningConfig.limits")
          .put("depth", "tuningConfig.limits")
          .put("regexMillis", "tuningConfig.limits")
          .put("decompressedBytes", "tuningConfig.limits")
          .buildOrThrow();

  /** The objects around those places. Elsewhere, as in an Addax job, a name may mean anything. */
  private static final ImmutableSet<String> NEARBY =
      ImmutableSet.of(
          "$",
          "spec",
          "dataSchema",
          "transformSpec",
          "ioConfig",
          "inputSource",
          "database",
          "incremental",
          "inputFormat",
          "flattenSpec",
          "tuningConfig",
          "limits");

  private ExtensionKeys() {}

  /** Where a key belongs, if that is not the object at this path, which does not know it. */
  static Optional<String> rightPlace(String key, String path) {
    String parent = path.substring(path.lastIndexOf('.') + 1);
    return Optional.ofNullable(PLACES.get(key))
        .filter(place -> NEARBY.contains(parent) && !place.endsWith(parent));
  }
}
