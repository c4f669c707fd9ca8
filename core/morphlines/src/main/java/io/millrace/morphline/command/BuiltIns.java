package io.millrace.morphline.command;

import com.typesafe.config.Config;
import io.millrace.morphline.Access;
import io.millrace.morphline.Morphline;
import io.millrace.morphline.MorphlineOptions;
import io.millrace.morphline.command.text.EditValues;
import io.millrace.morphline.command.text.FindReplace;
import io.millrace.morphline.command.text.Grok;
import io.millrace.morphline.command.text.ReadClob;
import io.millrace.morphline.command.text.ReadCsv;
import io.millrace.morphline.command.text.ReadLine;
import io.millrace.morphline.command.text.ReadMultiLine;
import io.millrace.morphline.command.text.RemoveFields;
import io.millrace.morphline.command.text.Split;
import io.millrace.morphline.command.text.SplitKeyValue;
import io.millrace.morphline.command.time.ConvertTimestamp;
import io.millrace.morphline.command.tree.ExtractAvroPaths;
import io.millrace.morphline.command.tree.ExtractJsonPaths;
import io.millrace.morphline.command.tree.ReadAvro;
import io.millrace.morphline.command.tree.ReadAvroContainer;
import io.millrace.morphline.command.tree.ReadJson;
import io.millrace.morphline.command.tree.ToAvro;
import io.millrace.morphline.host.Compilation;
import io.millrace.morphline.host.CompiledMorphline;
import io.millrace.morphline.host.Definition;
import io.millrace.morphline.host.PluginClasses;
import io.millrace.morphline.host.Site;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.kitesdk.morphline.api.Command;
import org.kitesdk.morphline.api.CommandBuilder;
import org.kitesdk.morphline.base.Configs;
import org.kitesdk.morphline.stdlib.AddLocalHostBuilder;
import org.kitesdk.morphline.stdlib.DropRecordBuilder;
import org.kitesdk.morphline.stdlib.IfThenElseBuilder;
import org.kitesdk.morphline.stdlib.StartReportingMetricsToCSVBuilder;
import org.kitesdk.morphline.stdlib.StartReportingMetricsToSLF4JBuilder;
import org.kitesdk.morphline.stdlib.TryRulesBuilder;

/**
 * The commands that need no plugin. Each is imported by the name of the class that Kite or Lily has
 * for it, also where Millrace runs its own.
 */
public final class BuiltIns implements Morphline.Engine {
  private static final String KITE = "org.kitesdk.morphline.";
  private static final Set<String> KEEPING_RECORDS =
      Set.of("if", "not", "tryRules", "java", "separateAttachments");

  private final Map<String, Definition> byClass = new LinkedHashMap<>();

  public BuiltIns() {
    unchanged(
        "stdlib",
        """
        addCurrentTime addValues addValuesIfAbsent callParentPipe contains decodeBase64 equals
        extractURIComponent extractURIComponents extractURIQueryParameters generateUUID head
        logDebug logError logInfo logTrace logWarn not pipe sample separateAttachments
        setValues toByteArray toString translate""");
    unchanged("stdio", "readBlob");
    unchanged("avro", "extractAvroTree toAvroMap writeAvroToByteArray");
    add(KITE + "stdlib.IfThenElseBuilder", site -> site.buildWith(new IfThenElseBuilder()), "if");

    own("stdlib", "addLocalHost", BuiltIns::addLocalHost);
    own("stdlib", "convertTimestamp", ConvertTimestamp::new);
    own("stdlib", "dropRecord", BuiltIns::dropRecord);
    own("stdlib", "findReplace", FindReplace::new);
    own("stdlib", "grok", Grok::new);
    own("stdlib", "java", JavaCommand::new);
    own("stdlib", "removeFields", RemoveFields::new);
    own("stdlib", "removeValues", EditValues::removing);
    own("stdlib", "replaceValues", EditValues::replacing);
    own("stdlib", "split", Split::new);
    own("stdlib", "splitKeyValue", SplitKeyValue::new);
    own("stdlib", "startReportingMetricsToCSV", BuiltIns::reportToCsv);
    own("stdlib", "startReportingMetricsToJMX", BuiltIns::reportToJmx);
    own("stdlib", "startReportingMetricsToSLF4J", BuiltIns::reportToLog);
    own("stdlib", "tryRules", BuiltIns::tryRules);
    own("stdio", "readClob", ReadClob::new);
    own("stdio", "readCSV", ReadCsv::new);
    own("stdio", "readLine", ReadLine::new);
    own("stdio", "readMultiLine", ReadMultiLine::new);
    own("json", "extractJsonPaths", ExtractJsonPaths::new);
    own("json", "readJson", ReadJson::new);
    own("avro", "extractAvroPaths", ExtractAvroPaths::new);
    own("avro", "readAvro", ReadAvro::new);
    own("avro", "readAvroContainer", ReadAvroContainer::new);
    own("avro", "toAvro", ToAvro::new);
    own("solr", "loadSolr", LoadSolr::new);
    own("solr", "sanitizeUnknownSolrFields", SanitizeUnknownSolrFields::new);
    add(
        KITE + "solr.GenerateSolrSequenceKeyBuilder",
        GenerateSolrSequenceKey::new,
        "generateSolrSequenceKey",
        "sanitizeUniqueSolrKey");
    add(
        "com.ngdata.hbaseindexer.morphline.ExtractHBaseCellsBuilder",
        ExtractHBaseCells::new,
        "extractHBaseCells");
  }

  @Override
  public Morphline compile(Path file, MorphlineOptions options) {
    return new CompiledMorphline(new Compilation(options, byClass), reader -> reader.read(file));
  }

  @Override
  public Morphline compile(String name, String text, MorphlineOptions options) {
    return new CompiledMorphline(
        new Compilation(options, byClass), reader -> reader.read(name, text));
  }

  private void unchanged(String module, String names) {
    for (String name : StringUtils.split(names)) {
      own(
          module,
          name,
          site ->
              site.buildWith(
                  PluginClasses.instantiate(
                      site.compilation()
                          .plugins()
                          .find(builderOf(module, name), CommandBuilder.class)
                          .orElseThrow())));
    }
  }

  private void own(String module, String name, Function<Site, Command> factory) {
    add(builderOf(module, name), factory, name);
  }

  private void add(String className, Function<Site, Command> factory, String... names) {
    byClass.put(
        className,
        new Definition(
            className,
            List.of(names),
            Stream.of(names).noneMatch(KEEPING_RECORDS::contains),
            factory));
  }

  private static String builderOf(String module, String name) {
    return KITE + module + "." + StringUtils.capitalize(name) + "Builder";
  }

  private static Command addLocalHost(Site site) {
    site.compilation().require(Access.Kind.VARIABLE, "HOSTNAME");
    return site.buildWith(new AddLocalHostBuilder());
  }

  private static Command dropRecord(Site site) {
    new Configs().validateArguments(site.config());
    return site.buildWith(new DropRecordBuilder());
  }

  /** Kite passes over a rule whose {@code commands} is misspelt. */
  private static Command tryRules(Site site) {
    for (Config rule : new Configs().getConfigList(site.config(), "rules", List.of())) {
      Configs parameters = new Configs();
      if (parameters.getConfigList(rule, "commands", List.of()).isEmpty()) {
        parameters.validateArguments(rule);
      }
    }
    return site.buildWith(new TryRulesBuilder());
  }

  private static Command reportToCsv(Site site) {
    site.compilation().requireFile(Access.Kind.WRITE_FILE, site.config().getString("outputDir"));
    site.host().getMetricRegistry().keepRates();
    return site.buildWith(new StartReportingMetricsToCSVBuilder());
  }

  private static Command reportToLog(Site site) {
    site.host().getMetricRegistry().keepRates();
    return site.buildWith(new StartReportingMetricsToSLF4JBuilder());
  }

  private static Command reportToJmx(Site site) {
    throw new IllegalArgumentException(
        site.name()
            + " is not supported; use startReportingMetricsToSLF4J or startReportingMetricsToCSV");
  }
}
