package io.millrace.morphline;

import io.millrace.morphline.solr.SolrSchemas;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * How to compile a config.
 *
 * @param policy asked before each access; a no refuses the config
 * @param id the morphline to compile, or null for the first
 * @param variables values for substitutions, which override the config's own
 * @param plugins searched for users' commands; a {@link URLClassLoader} without its parents
 * @param schemas asked for the schema of a Solr that has no {@code solrHomeDir}
 */
public record MorphlineOptions(
    Predicate<Access> policy,
    @Nullable String id,
    Map<String, String> variables,
    List<ClassLoader> plugins,
    SolrSchemas schemas) {
  public MorphlineOptions {
    variables = Map.copyOf(variables);
    plugins = List.copyOf(plugins);
  }

  /** For a config that may do whatever this process may. */
  public static MorphlineOptions trusted() {
    return allowing(access -> true);
  }

  public static MorphlineOptions allowing(Predicate<Access> policy) {
    return new MorphlineOptions(policy, null, Map.of(), List.of(), SolrSchemas.NONE);
  }

  public MorphlineOptions withId(@Nullable String id) {
    return new MorphlineOptions(policy, id, variables, plugins, schemas);
  }

  public MorphlineOptions withVariables(Map<String, String> variables) {
    return new MorphlineOptions(policy, id, variables, plugins, schemas);
  }

  public MorphlineOptions withPlugins(List<ClassLoader> plugins) {
    return new MorphlineOptions(policy, id, variables, plugins, schemas);
  }

  public MorphlineOptions withSchemas(SolrSchemas schemas) {
    return new MorphlineOptions(policy, id, variables, plugins, schemas);
  }

  /** Variables may hold secrets. */
  @Override
  public String toString() {
    return "MorphlineOptions[id=" + id + ", variables=" + variables.keySet() + "]";
  }
}
