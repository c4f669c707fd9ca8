package com.example.gauges;

import com.google.common.base.Splitter;
import io.millrace.event.Event;
import io.millrace.format.LineFormat;
import io.millrace.pipeline.Format;
import io.millrace.spec.FormatType;
import io.millrace.spec.SpecNode;

/** Lines such as {@code ts=1735689600000 site=weir litres=17}. */
public record PairsFormat(String separator) implements LineFormat {
  @Override
  public void read(String line, Event event) {
    for (String pair : Splitter.on(separator).omitEmptyStrings().split(line)) {
      int sign = pair.indexOf('=');
      if (sign < 1) {
        throw new IllegalArgumentException("expected name=value");
      }
      event.put(pair.substring(0, sign), pair.substring(sign + 1));
    }
  }

  /** Reads {@code {"type": "pairs", "separator": " "}}. */
  public static final class Type implements FormatType {
    @Override
    public String type() {
      return "pairs";
    }

    @Override
    public Format read(SpecNode format) {
      SpecNode separator = format.get("separator");
      if (separator.text(" ").isEmpty()) {
        throw separator.refusal("cannot be empty");
      }
      return new PairsFormat(separator.text(" "));
    }
  }
}
