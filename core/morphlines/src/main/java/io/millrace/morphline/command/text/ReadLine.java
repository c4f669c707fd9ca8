package io.millrace.morphline.command.text;

import io.millrace.morphline.host.Site;
import org.kitesdk.morphline.api.Record;
import org.kitesdk.morphline.base.Fields;

/** One record for each line that is neither empty nor a comment. */
public final class ReadLine extends RowReader {
  public ReadLine(Site site) {
    super(site);
    validateArguments();
  }

  @Override
  boolean readRow(Record input, String line, Lines following) {
    return line.isEmpty() || isComment(line) || emitText(input, Fields.MESSAGE, line);
  }
}
