package com.example.html;

import com.typesafe.config.Config;
import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;
import org.kitesdk.morphline.api.Command;
import org.kitesdk.morphline.api.CommandBuilder;
import org.kitesdk.morphline.api.MorphlineContext;
import org.kitesdk.morphline.api.Record;
import org.kitesdk.morphline.base.AbstractCommand;

/** {@code htmlDropper { field : NAME }} strips the tags from every value of a field. */
public final class HtmlDropperBuilder implements CommandBuilder {
  @Override
  public Collection<String> getNames() {
    return List.of("htmlDropper");
  }

  @Override
  public Command build(Config config, Command parent, Command child, MorphlineContext context) {
    return new HtmlDropper(this, config, parent, child, context);
  }

  private static final class HtmlDropper extends AbstractCommand {
    private static final Pattern TAG = Pattern.compile("</?[A-Za-z!][^<>]*>");

    private final String field;

    HtmlDropper(
        CommandBuilder builder,
        Config config,
        Command parent,
        Command child,
        MorphlineContext context) {
      super(builder, config, parent, child, context);
      field = getConfigs().getString(config, "field");
      validateArguments();
    }

    @Override
    protected boolean doProcess(Record record) {
      record.getFields().get(field).replaceAll(value -> TAG.matcher(value.toString()).replaceAll(""));
      return super.doProcess(record);
    }
  }
}
