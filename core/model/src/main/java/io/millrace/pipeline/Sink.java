package io.millrace.pipeline;

import io.millrace.morphline.solr.SolrLocator;
import java.net.URI;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.format.DateTimeFormatter;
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

  /**
   * A table.
   *
   * @param replaces whether a row replaces the one that has its key
   * @param before statements that run before a job's first row
   * @param after statements that run once a job has succeeded
   */
  record Sql(
      Jdbc database,
      String table,
      List<String> keyColumns,
      boolean replaces,
      List<String> before,
      List<String> after)
      implements Sink {}

  /** A table of Kudu. Without {@code upsert}, a row whose key it has is refused. */
  record Kudu(KuduTable table, boolean upsert) implements Sink {}

  /** Takes each row as a line of delimited text. */
  sealed interface Text extends Sink {
    TextStyle style();
  }

  /** Standard output or, unless they are {@code shown}, nowhere. */
  record Printed(boolean shown, TextStyle style) implements Text {}

  /** Files whose names have this stem and ending. */
  record TextFiles(
      Path folder, String stem, String ending, Earlier earlier, TextStyle style, FileStyle file)
      implements Text {}

  /** What a job does about the files of an earlier one. */
  enum Earlier {
    KEEP,
    DELETE,
    REFUSE
  }

  /**
   * How a row is written as a line.
   *
   * @param isCsv whether values are quoted where they need it, and bytes are written as text
   */
  record TextStyle(
      String separator, boolean isCsv, String nullText, @Nullable DateTimeFormatter timeFormat) {}

  /** How lines are written as a file. */
  record FileStyle(List<String> header, Charset charset, boolean gzip) {}
}
