package io.millrace.morphline.command.text;

import com.google.common.io.CharStreams;
import io.millrace.morphline.host.Site;
import java.io.IOException;
import java.io.InputStream;
import org.kitesdk.morphline.api.Record;
import org.kitesdk.morphline.base.Fields;

/** The whole attachment as one string. */
public final class ReadClob extends TextReader {
  private final String outputField;

  public ReadClob(Site site) {
    super(site);
    outputField = getConfigs().getString(getConfig(), "outputField", Fields.MESSAGE);
    validateArguments();
  }

  @Override
  protected boolean doProcess(Record input, InputStream stream) throws IOException {
    return emitText(input, outputField, CharStreams.toString(open(input, stream)));
  }
}
