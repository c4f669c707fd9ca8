package io.millrace.morphline.host;

import static java.util.Objects.requireNonNull;

import com.codahale.metrics.health.HealthCheckRegistry;
import com.typesafe.config.Config;
import io.millrace.morphline.MorphlineException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.kitesdk.morphline.api.Command;
import org.kitesdk.morphline.api.CommandBuilder;
import org.kitesdk.morphline.api.ExceptionHandler;
import org.kitesdk.morphline.api.MorphlineContext;
import org.kitesdk.morphline.base.Compiler;

/** The context of one chain. Kite asks it for every command, so it can wrap each in a step. */
public final class Host extends MorphlineContext {
  private final Compilation compilation;
  private final Flow flow;
  private final Meters meters = new Meters();
  private final MorphlineContext defaults = new MorphlineContext.Builder().build();
  private @Nullable Imports imports;
  private String requested = "";

  /** How many of the next commands are conditions of the one that is being built. */
  private int conditionsAhead;

  Host(Compilation compilation, Flow flow) {
    this.compilation = compilation;
    this.flow = flow;
  }

  Command build(Config morphline) {
    try {
      return new Compiler().compile(morphline, this, flow.end());
    } catch (RuntimeException e) {
      throw Refusals.of("morphline", morphline, e);
    }
  }

  public Compilation compilation() {
    return compilation;
  }

  public Flow flow() {
    return flow;
  }

  @Override
  public void importCommandBuilders(Collection<String> specs) {
    if (imports == null) {
      imports = compilation.once(specs, Imports.class, () -> new Imports(compilation, specs));
    }
  }

  /** Kite instantiates the class and calls it at once, but does not tell it the name. */
  @Override
  @SuppressWarnings("unchecked")
  public Class<CommandBuilder> getCommandBuilder(String name) {
    requested = name;
    return (Class<CommandBuilder>) (Class<?>) Dispatcher.class;
  }

  private Command buildRequested(Config config, Command parent, Command child) {
    Definition definition;
    try {
      definition = requireNonNull(imports).find(requested);
    } catch (IllegalArgumentException e) {
      throw new MorphlineException(Refusals.location(config.origin()) + ": " + e.getMessage(), e);
    }
    String name =
        definition.names().contains(requested)
            ? requested
            : definition.names().stream().findFirst().orElse(requested);
    boolean isCondition = conditionsAhead > 0;
    int conditionsAfter = Math.max(0, conditionsAhead - 1);
    Step step = new Step(flow, name, Refusals.location(config.origin()), child);
    try {
      conditionsAhead =
          switch (name) {
            case "if" ->
                config.hasPath("conditions") ? config.getConfigList("conditions").size() : 0;
            case "not" -> 1;
            default -> 0;
          };
      Command command =
          definition.factory().apply(new Site(name, config, parent, step.outlet(), this));
      return step.around(
          command, isCondition || name.equals("tryRules"), definition.forgetsRecords());
    } catch (RuntimeException | LinkageError e) {
      throw Refusals.of(name, config, e);
    } finally {
      conditionsAhead = conditionsAfter;
    }
  }

  @Override
  public Meters getMetricRegistry() {
    return meters;
  }

  @Override
  public Map<String, Object> getSettings() {
    return defaults.getSettings();
  }

  @Override
  public ExceptionHandler getExceptionHandler() {
    return defaults.getExceptionHandler();
  }

  @Override
  public HealthCheckRegistry getHealthCheckRegistry() {
    return defaults.getHealthCheckRegistry();
  }

  /** The one builder that Kite ever sees. */
  public static final class Dispatcher implements CommandBuilder {
    @Override
    public Collection<String> getNames() {
      return List.of();
    }

    @Override
    public Command build(Config config, Command parent, Command child, MorphlineContext context) {
      return ((Host) context).buildRequested(config, parent, child);
    }
  }
}
