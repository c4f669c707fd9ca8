package io.millrace.storage;

import com.google.common.collect.Iterables;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.TreeMap;

/**
 * A kind of deep storage. A plugin adds one by listing its class in {@code
 * META-INF/services/io.millrace.storage.StorageProvider}.
 */
public interface StorageProvider {
  /** The start of the locations that it serves, such as {@code s3}. */
  String scheme();

  /** Must not wait for the storage to answer. Throws {@link IllegalArgumentException} to refuse. */
  DeepStorage open(URI location, Map<String, String> options);

  /** The storage at a location: a folder, or a URI that Millrace or a plugin has a provider for. */
  static DeepStorage open(String location, Map<String, String> options, List<ClassLoader> loaders) {
    if (!location.contains("://")) {
      return new LocalStorage(Path.of(location));
    }
    String scheme = location.substring(0, location.indexOf("://"));
    Map<String, StorageProvider> known = new TreeMap<>();
    for (ClassLoader loader :
        Iterables.concat(List.of(StorageProvider.class.getClassLoader()), loaders)) {
      ServiceLoader.load(StorageProvider.class, loader)
          .forEach(each -> known.putIfAbsent(each.scheme(), each));
    }
    StorageProvider provider = known.get(scheme);
    if (provider == null) {
      throw new IllegalArgumentException(
          "deep storage of kind \"%s\" is unknown; use a folder or one of %s"
              .formatted(scheme, known.keySet()));
    }
    return provider.open(URI.create(location), options);
  }
}
