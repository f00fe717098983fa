@echo off
rem The command line of the packaged app, on the Node that it carries.
"%~dp0..\app\runtime\node.exe" "%~dp0..\app\dist\electron\cli\main.js" %*
