<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <title>{{ title }}</title>
  <id>{{ feed_url }}</id>
  <link rel="self" href="{{ feed_url }}"/>
  <link href="{{ page_url }}"/>
  <updated>{{ updated | instant }}</updated>
  <author><name>{{ site.name }}</name></author>
  <icon>{{ root }}{{ site.icon_path }}</icon>
  {% if site.logo %}<logo>{{ root }}{{ site.logo_path }}</logo>{% endif %}
  {% for hit, url in entries %}
  <entry>
    <id>urn:longline:{{ hit.arrival.topic | urlencode }}:{{ hit.arrival.id }}</id>
    <title>{{ hit.title }}</title>
    <link href="{{ url }}"/>
    <updated>{{ hit.arrival.at | instant }}</updated>
    {% if hit.author or hit.source %}<author><name>{{ hit.author or hit.source }}</name></author>{% endif %}
    {% if hit.archived %}<category term="{{ hit.archived }}"/>{% endif %}
    <summary>{{ hit.marked_snippet.__str__() }}</summary>
  </entry>
  {% endfor %}
</feed>
