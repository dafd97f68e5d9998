from datetime import date

import pytest

from longline.extract.html import read_html
from longline.model import Link, Response

SITE = "http://port.example"
MARCH_5 = date(2024, 3, 5).toordinal()


def links_of(markup: str, path: str = "/n/") -> list[Link]:
    body = f"<html><title>通告</title><body><p>{'今日港区通航正常。' * 30}</p>{markup}</body></html>".encode()
    page = read_html(Response(SITE + path, 200, (("content-type", "text/html; charset=utf-8"),), body, 2e9))
    return [link._replace(url=link.url.removeprefix(SITE)) for link in page.links]


@pytest.mark.parametrize(
    ("markup", "pages"),
    [
        (
            """<script>var pageNo=1,totalPage=3;document.writeln(`<a href="list-${pageNo-1}.htm">上一页</a>
            <a href="list-${pageNo+1}.htm">下一页</a>`)</script>""",
            {"/n/list-2.htm": "2", "/n/list-3.htm": "3"},
        ),
        (
            """<script>$(function(){var h=[];for(var i=1;i<=3;i++){h.push('<a href="?c=2&p='+i+'">'+i+'</a>')}
            $('#pg').html(h.join(''))})</script>""",
            {"/n/?c=2&p=2": "2", "/n/?c=2&p=3": "3"},
        ),
        (
            """<a href="javascript:goPage(0)">上一页</a><a href="javascript:goPage(2)">下一页</a><script>
            var pageCount=parseInt("3");function goPage(n){if(n>pageCount){alert('无');return}
            window.location.href='list_'+n+'.html'}</script>""",
            {"/n/list_2.html": "2", "/n/list_3.html": "3"},
        ),
        (
            "<script>$('#p').pagination({total:25,pageSize:10,href:'/n/p{page}.html'})</script>",
            {"/n/p2.html": "2", "/n/p3.html": "3"},
        ),
        (
            """<script>layui.use('laypage',function(){layui.laypage.render({elem:'p',count:21,limit:10,
            jump:function(obj,first){if(!first){location.href='?page='+obj.curr}}})})</script>""",
            {"/n/?page=2": "2", "/n/?page=3": "3"},
        ),
        (
            """<select onchange="location='i_'+this.options[this.selectedIndex].value+'.htm'">
            <option value=1>第1页<option value=2>第2页</select>""",
            {"/n/i_2.htm": "2"},
        ),
        ('<span data-href="more/2">Next »</span>', {"/n/more/2": "Next »"}),
        (
            """<script>var total=41,size=20,pages=Math.ceil(total/size),s='';for(let i=0;i<pages;i++)
            s+='<a onclick="to('+i+')">'+(i+1)+'</a>';pg.innerHTML=s;
            function to(i){location.href=i?'index_'+i+'.html':'index.html'}</script>""",
            {"/n/index_1.html": "2", "/n/index_2.html": "3"},
        ),
    ],
)
def test_a_pager_gives_its_further_pages(markup, pages):
    links = links_of(markup)
    assert {link.url: link.anchor for link in links} == pages
    assert all(link.turns_page and link.in_menu for link in links)


@pytest.mark.parametrize(
    "markup",
    [
        """<table><tr onclick="show(12)"><td>1</td><td>东港区封航通告</td><td>2024-03-05</td></tr></table>
        <script>var show=id=>window.open('/n/'+id+'.html')</script>""",
        """<script>var data=[{url:"/n/12.html",title:"东港区封航通告",date:"2024-03-05"}];</script>""",
        """<script>var rows=[[12,'东港区封航通告','2024-03-05']];$.each(rows,function(i,r){
        $('ul').append('<li><a href="/n/'+r[0]+'.html">'+r[1]+'</a><span>'+r[2]+'</span></li>')})</script>""",
    ],
)
def test_a_row_gives_its_address_headline_and_day(markup):
    assert [(link.url, link.anchor, link.day) for link in links_of(markup)] == [
        ("/n/12.html", "东港区封航通告", MARCH_5)
    ]


@pytest.mark.parametrize(
    "markup",
    [
        '<iframe src="/kk/onlinePreview?url=aHR0cDovL3BvcnQuZXhhbXBsZS9mL2EucGRm"></iframe>',
        '<a href="/js/web/viewer.html?file=..%2F..%2Ff%2Fa.pdf#page=2">费率表</a>',
        "<script>var dir='/f/';pdfjsLib.getDocument({url:dir+'a.pdf'}).promise.then(show)</script>",
    ],
)
def test_an_embedded_file_is_followed_and_its_viewer_is_not(markup):
    assert [link.url for link in links_of(markup)] == ["/f/a.pdf"]


def test_an_address_that_is_posted_to_is_no_link():
    assert not links_of(
        """<a onclick="turn('/n/list.html',2)">下一页</a><a onclick="$.post('/n/vote.html')">赞</a>
        <script>function turn(to,n){document.f.action=to;document.f.submit()}</script>"""
    )
