package io.millrace.pipeline;

import io.millrace.morphline.solr.SolrLocator;
import java.net.URI;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a pipeline's rows go, if not into segments. Each arrives at least once. */
public sealed interface Sink {
  /** A collection. With none, each {@code loadSolr} of the morphline names its own. */
  record Solr(@Nullable SolrLocator collection) implements Sink {}

  /**
   * A table whose rows are keyed by a field. A field that is not named {@code family:qualifier}
   * goes in the given family.
   */
  record HBase(HBaseCluster cluster, String table, String keyField, @Nullable String family)
      implements Sink {}

  /** Files of JSON lines, in a folder of this machine or of HDFS. */
  record Folder(URI location) implements Sink {}

  /** A table. With key columns, a row replaces the one that has its key. */
  record Sql(Jdbc database, String table, List<String> keyColumns) implements Sink {}
}
