package io.millrace.morphline.host;

import com.typesafe.config.Config;
import java.util.Collection;
import java.util.List;
import org.kitesdk.morphline.api.Command;
import org.kitesdk.morphline.api.CommandBuilder;
import org.kitesdk.morphline.api.MorphlineContext;

/** One command in a config, with all that its constructor needs. */
public record Site(String name, Config config, Command parent, Command child, Host host) {
  public Compilation compilation() {
    return host.compilation();
  }

  public Site with(Config config) {
    return new Site(name, config, parent, child, host);
  }

  public Command buildWith(CommandBuilder builder) {
    return builder.build(config, parent, child, host);
  }

  /** Kite's base classes take a builder, only to name their metrics after it. */
  public CommandBuilder builder() {
    return new CommandBuilder() {
      @Override
      public Collection<String> getNames() {
        return List.of(name);
      }

      @Override
      public Command build(Config config, Command parent, Command child, MorphlineContext context) {
        throw new UnsupportedOperationException("the host builds " + name);
      }
    };
  }
}
