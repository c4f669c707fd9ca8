package io.millrace.morphline.command;

import com.typesafe.config.Config;
import org.kitesdk.morphline.api.Command;
import org.kitesdk.morphline.api.MorphlineContext;
import org.kitesdk.morphline.api.Record;
import org.slf4j.Logger;

/** What the code of a {@code java} command is compiled to. */
public interface JavaBlock {
  Boolean run(
      Record record,
      Config config,
      Command parent,
      Command child,
      MorphlineContext context,
      Logger logger)
      throws Exception;
}
