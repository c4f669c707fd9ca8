package io.millrace.morphline.command;

import com.typesafe.config.Config;
import io.millrace.morphline.Access;
import io.millrace.morphline.host.Compilation;
import io.millrace.morphline.host.Site;
import io.millrace.morphline.solr.SolrLocator;
import io.millrace.morphline.solr.SolrSchema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.jspecify.annotations.Nullable;
import org.kitesdk.morphline.base.Configs;
import org.w3c.dom.Document;
import org.w3c.dom.Element;
import org.w3c.dom.Node;
import org.w3c.dom.NodeList;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.DefaultHandler;

/** Reads a command's {@code solrLocator}, and finds the schema behind it. */
final class SolrLocators {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\$(\\w+)");

  private final Compilation compilation;
  private final SolrLocator locator;
  private final @Nullable String home;

  SolrLocators(Site site, Configs commandParameters) {
    compilation = site.compilation();
    Config config = commandParameters.getConfig(site.config(), "solrLocator");
    Configs parameters = new Configs();
    home = parameters.getString(config, "solrHomeDir", null);
    locator =
        new SolrLocator(
            parameters.getString(config, "collection", null),
            address(parameters.getString(config, "zkHost", null)),
            address(parameters.getString(config, "solrUrl", null)),
            parameters.getInt(config, "batchSize", 1000));
    // Later releases of Kite have these, and configs carry them.
    parameters.getInt(config, "zkClientSessionTimeout", 0);
    parameters.getInt(config, "zkClientConnectTimeout", 0);
    parameters.validateArguments(config);
    if (locator.batchSize() < 1) {
      throw new IllegalArgumentException("batchSize must be at least 1");
    }
  }

  SolrLocator locator() {
    return locator;
  }

  SolrSchema schema() {
    return compilation.once(
        Arrays.asList(locator, home),
        SolrSchema.class,
        () -> {
          try {
            return home == null ? compilation.options().schemas().fetch(locator) : readSchema(home);
          } catch (IOException | SAXException | ParserConfigurationException e) {
            throw new IllegalArgumentException("cannot read Solr's schema", e);
          }
        });
  }

  /** Fills in {@code "$ZK_HOST"}, which is plain text to HOCON. */
  private @Nullable String address(@Nullable String written) {
    if (written == null || written.isEmpty()) {
      return null;
    }
    Matcher placeholder = PLACEHOLDER.matcher(written);
    String address =
        placeholder.lookingAt()
            ? variable(placeholder.group(1)) + written.substring(placeholder.end())
            : written;
    compilation.require(Access.Kind.SOLR, address);
    return address;
  }

  private String variable(String name) {
    String value = compilation.options().variables().get(name);
    value = value != null ? value : compilation.outsideVariable(name);
    if (value == null) {
      throw new IllegalArgumentException("the variable " + name + " in solrLocator has no value");
    }
    return value;
  }

  private SolrSchema readSchema(String folder)
      throws IOException, SAXException, ParserConfigurationException {
    Path conf = compilation.requireFile(Access.Kind.READ_FILE, folder).resolve("conf");
    Path file =
        Stream.of("managed-schema.xml", "managed-schema", "schema.xml")
            .map(conf::resolve)
            .filter(Files::exists)
            .findFirst()
            .orElseThrow(() -> new IOException(conf + " holds no schema.xml"));
    compilation.require(Access.Kind.READ_FILE, file.toString());
    DocumentBuilderFactory factory = DocumentBuilderFactory.newDefaultInstance();
    factory.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
    DocumentBuilder parser = factory.newDocumentBuilder();
    parser.setErrorHandler(new DefaultHandler());
    Document xml = parser.parse(file.toFile());
    Node key = xml.getElementsByTagName("uniqueKey").item(0);
    return new SolrSchema(
        key == null ? null : key.getTextContent().trim(),
        Set.copyOf(names(xml, "field")),
        names(xml, "dynamicField"));
  }

  private static List<String> names(Document xml, String tag) {
    NodeList nodes = xml.getElementsByTagName(tag);
    return IntStream.range(0, nodes.getLength())
        .mapToObj(i -> ((Element) nodes.item(i)).getAttribute("name"))
        .toList();
  }
}
