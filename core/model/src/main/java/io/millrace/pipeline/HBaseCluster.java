package io.millrace.pipeline;

import org.jspecify.annotations.Nullable;

/**
 * What a spec says of an HBase cluster. The rest comes from the process's own {@code
 * hbase-site.xml}.
 */
public record HBaseCluster(@Nullable String zookeeper, @Nullable String znode) {}
