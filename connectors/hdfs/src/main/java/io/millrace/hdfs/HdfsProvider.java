package io.millrace.hdfs;

import io.millrace.storage.DeepStorage;
import io.millrace.storage.StorageProvider;
import java.net.URI;
import java.util.Map;

/** Opens {@code hdfs://namenode/path}. */
public final class HdfsProvider implements StorageProvider {
  @Override
  public String scheme() {
    return "hdfs";
  }

  @Override
  public DeepStorage open(URI location, Map<String, String> options) {
    return new HdfsStorage(location);
  }
}
