package io.millrace.source;

import io.millrace.format.hbase.TableRow;
import java.io.IOException;
import java.util.List;

/** A source of cells that can also read single rows, when they are said to have changed. */
public interface RowLookup {
  /** The same rows, each with its present cells. One of another table stays without. */
  List<TableRow> read(List<TableRow> changed) throws IOException;
}
