package io.millrace.dialect.druid;

import io.millrace.format.RowsFormat;
import io.millrace.format.hbase.HBaseFormat;
import io.millrace.pipeline.Format;
import io.millrace.pipeline.Source;
import io.millrace.spec.FormatType;
import io.millrace.spec.SpecNode;

/** Reads {@code inputFormat}. */
public record FormatSpecs() {
  public Format of(Source source, SpecNode io) {
    if (source.parts().stream().allMatch(Source.HBase.class::isInstance)) {
      return HBaseFormat.read(io.get("inputFormat"));
    }
    boolean hasOwnRows =
        source.parts().stream()
            .allMatch(
                part ->
                    part instanceof Source.Segments
                        || part instanceof Source.Sql
                        || part instanceof Source.Kudu);
    if (hasOwnRows) {
      io.accept("inputFormat");
      return new RowsFormat();
    }
    return FormatType.readAny(io.require("inputFormat"));
  }
}
